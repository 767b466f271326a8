// Text files as AnT writes them: a row is the scanned values, fastest axis first, and then results.
#pragma once

#include "export/row_buffer.hpp"
#include "store/output.hpp"

namespace dynscan {

// `content` is what read_output() gave for `path`. Returns false if `out` stopped it.
bool write_tna_rows(const Path& path, const Output& content, const std::string& result, const Tna& tna,
                    RowBuffer& out);

}  // namespace dynscan
