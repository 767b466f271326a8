#include "config/references.hpp"

#include <fmt/core.h>

namespace dynscan {
namespace {

// They begin the names of notes among a scan's files.
const std::string reference_prefix = "reference to ";
const std::string summary_prefix = "summary of ";

const FileContent* given_as(const std::string& name, const FileReader& read) {
  if (read.given == nullptr) return nullptr;
  const auto found = read.given->find(name);
  return found == read.given->end() ? nullptr : &found->second;
}

std::string fingerprint(const FileReference& file) {
  return fmt::format("{} bytes with the checksum {}", grouped(file.size), file.checksum);
}

FileReference find_again(const FileReference& stored, const std::vector<Path>& folders) {
  std::vector<Path> places{stored.path};
  for (const Path& folder : folders) {
    places.push_back(folder / stored.name);
    places.push_back(folder / stored.path.filename());
  }
  std::string problem;
  for (const Path& place : places) {
    if (std::error_code ignored; !is_regular_file(place, ignored)) continue;
    FileReference found = FileReference::to(stored.name, place);
    if (found.has_same_content(stored)) return found;
    if (problem.empty()) {
      problem = fmt::format("{} has changed since the scan began: it had {}, and has {}", place.string(),
                            fingerprint(stored), fingerprint(found));
    }
  }
  if (!problem.empty())
    throw InputError(problem + "\nPut the old file back, or start again from the config with --overwrite");
  throw InputError(fmt::format(
      "the scan needs {}, which is gone; put it back or beside the output, or run the config where it finds "
      "the file",
      stored.path.string()));
}

}  // namespace

FileReference refer_to(const Text& name, const FileReader& read, InputFiles& files) {
  if (const FileContent* content = given_as(name.value, read)) {
    files[name.value] = *content;
    return {.name = name.value, .size = content->bytes().size(), .in_memory = *content};
  }
  const std::string key = reference_prefix + name.value;
  if (!files.contains(key) && read.folder) {
    try {
      const FileReference found = FileReference::to(name.value, *read.folder / name.value);
      if (read.used != nullptr) read.used->push_back(found.path);
      files[key] = found.note();
    } catch (const std::runtime_error& error) {
      throw InputError(name.span.size > 1 ? name.span : name.whole(), error.what());
    }
  } else if (!files.contains(key)) {
    const FileContent* note = given_as(key, read);
    if (note == nullptr)
      throw InputError(name.whole(), "no reference to this file is stored with the config");
    files[key] = *note;
  }
  return FileReference::from_note(name.value, files[key].bytes());
}

Bytes remembered(const std::string& key, const FileReader& read, InputFiles& files,
                 const std::function<Bytes()>& find) {
  const std::string name = summary_prefix + key;
  const FileContent* stored = read.folder ? nullptr : given_as(name, read);
  if (!read.folder && stored == nullptr) throw InputError("no " + name + " is stored with the config");
  return Bytes((files[name] = stored != nullptr ? *stored : FileContent(find())).bytes());
}

std::vector<FileReference> references_in(const InputFiles& files) {
  std::vector<FileReference> found;
  for (const auto& [key, note] : files) {
    if (key.starts_with(reference_prefix))
      found.push_back(FileReference::from_note(key.substr(reference_prefix.size()), note.bytes()));
  }
  return found;
}

Names named_files(const InputFiles& files) {
  Names names;
  for (const auto& [name, content] : files) {
    if (name.starts_with(summary_prefix)) continue;
    names.push_back(name.substr(name.starts_with(reference_prefix) ? reference_prefix.size() : 0));
  }
  return names;
}

Names changed_references(const InputFiles& there, const InputFiles& here) {
  Names found;
  for (const FileReference& old : references_in(there)) {
    const auto note = here.find(reference_prefix + old.name);
    if (note == here.end()) {
      found.push_back(
          fmt::format("the output was computed from {}, but the config does not use it", old.name));
    } else if (const auto now = FileReference::from_note(old.name, note->second.bytes());
               !now.has_same_content(old)) {
      found.push_back(fmt::format("{} has changed since the output was begun: it had {}, and has {}",
                                  old.name, fingerprint(old), fingerprint(now)));
    }
  }
  for (const FileReference& now : references_in(here)) {
    if (!there.contains(reference_prefix + now.name))
      found.push_back(fmt::format("the config uses {}, but the output was begun without it", now.name));
  }
  return found;
}

bool find_references(InputFiles& files, const InputFiles* config, const std::vector<Path>& folders) {
  bool altered = false;
  for (const FileReference& stored : references_in(files)) {
    const std::string key = reference_prefix + stored.name;
    const FileContent note = config != nullptr ? config->at(key) : find_again(stored, folders).note();
    altered = altered || note.bytes() != files[key].bytes();
    files[key] = note;
  }
  return altered;
}

}  // namespace dynscan
