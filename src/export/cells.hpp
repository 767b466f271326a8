// Values as text that reads back to the same bits.
#pragma once

#include "store/result_reader.hpp"

namespace dynscan {

enum class TextFormat { csv, gnuplot };

// The shortest digits that give the number back.
void append_number(std::string& line, double number);
// Keeps it text for a spreadsheet, or one column for gnuplot.
void append_text(std::string& line, std::string_view text, TextFormat format);
// One that is not computed is an empty cell, or NaN for gnuplot.
void append_value(std::string& line, const StoredValue& value, TextFormat format);
// NaN if it is not computed. It must be no text.
double number_in(const StoredValue& value);

inline char separator_of(TextFormat format) { return format == TextFormat::csv ? ',' : ' '; }
std::string header_line(const Names& columns, TextFormat format);

}  // namespace dynscan
