// Large inputs, which a scan refers to instead of holding them.
//
// A reference is a short note among the scan's `files`. So it is stored in the output and passed to the ranks
// like any small input, and a stored scan is read again without touching the file itself.
#pragma once

#include "base/file_reference.hpp"
#include "base/text.hpp"
#include "config/file_reader.hpp"

namespace dynscan {

// Makes the file part of the scan. Call content() on the result only when computing begins.
FileReference refer_to(const Text& name, const FileReader& read, InputFiles& files);

// What planning must know of large inputs, such as their sizes. `find` may read them, and is called only for
// a config; a stored scan has the answer under `key`. Check the answer, as an output may be damaged.
Bytes remembered(const std::string& key, const FileReader& read, InputFiles& files,
                 const std::function<Bytes()>& find);

// By name. Those in memory are not among them.
std::vector<FileReference> references_in(const InputFiles& files);

// The names that the config gives its files, whether the scan holds them or refers to them.
Names named_files(const InputFiles& files);

// In words, the files whose content differs between an output's scan (`there`) and a config's (`here`).
Names changed_references(const InputFiles& there, const InputFiles& here);

// Before a stored scan goes on: checks each file, and notes where it is now. That is where `config` has it,
// if there is one, or else at its old path, or under its name in one of `folders`. Throws an InputError for a
// file that is gone or has changed. Returns whether a note was altered.
bool find_references(InputFiles& files, const InputFiles* config, const std::vector<Path>& folders);

}  // namespace dynscan
