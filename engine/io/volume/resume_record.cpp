#include "engine/io/volume/resume_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <conecl/grid.hpp>

#include "engine/io/files/input_file.hpp"
#include "engine/io/files/text_file.hpp"
#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"
#include "host/files/atomic_file.hpp"
#include "host/files/user_files.hpp"
#include "host/platform/file.hpp"

namespace conecl::io {
namespace {

using Entries = std::map<std::string, std::string>;

constexpr std::string_view format_line = "format = 1";
constexpr std::string_view input_prefix = "input ";
constexpr std::string_view separator = "\t= ";

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return text;
}

Entries entries_of(const JobFingerprint& fingerprint) {
  Entries entries;
  for (const auto& [name, value] : fingerprint.settings) entries[name] = on_one_line(value);
  for (const auto& [name, value] : fingerprint.inputs) {
    entries[std::string(input_prefix) + on_one_line(name)] = value;
  }
  return entries;
}

Entries read_entries(const fs::path& file) {
  const std::string text = read_whole_file(file);
  if (const std::string first = text.substr(0, text.find('\n')); first != format_line) {
    fail("it starts with '{}', not '{}', so it is damaged or from a later release", excerpt(first),
         format_line);
  }
  const std::vector<std::string_view> lines = split_lines(text);
  Entries entries;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::size_t split = line.find(separator);
    if (split == std::string_view::npos) fail("it is damaged");
    entries[std::string(line.substr(0, split))] = line.substr(split + separator.size());
  }
  return entries;
}

/// Empty if the entry is the same in both.
std::string change_of(const std::string& name, const Entries& stored, const Entries& current,
                      const JobFingerprint& fingerprint) {
  const std::string before = stored.contains(name) ? stored.at(name) : "";
  const std::string now = current.contains(name) ? current.at(name) : "";
  if (before == now) return {};
  if (name.starts_with(input_prefix)) {
    return name + (now.empty()      ? " is no longer read"
                   : before.empty() ? " is new"
                                    : " has changed");
  }
  if (fingerprint.equivalent && fingerprint.equivalent(name, before, now)) return {};
  const auto shown = [](const std::string& text) {
    return text.empty() ? "not set" : excerpt(text);
  };
  // Drafts store an option that is no scan key under its flag.
  return fmt::format("{} was {} and is now {}",
                     name.starts_with("--") ? vocabulary.option(name.substr(2)) : name,
                     shown(before), shown(now));
}

}  // namespace

void JobFingerprint::add_input(const std::string& name, const fs::path& file) {
  const auto status = platform::status_of(file);
  if (!status) fail("{} has gone", file.string());
  inputs[name] = fmt::format("{} bytes, changed {}.{:09}", status->size, status->changed_seconds,
                             status->changed_nanoseconds);
}

void ResumeRecord::begin(const JobFingerprint& fingerprint) const {
  std::string text = fmt::format("{}\n", format_line);
  for (const auto& [name, value] : entries_of(fingerprint)) {
    text += fmt::format("{}{}{}\n", name, separator, value);
  }
  write_text_file(fingerprint_file(), text);
}

void ResumeRecord::require_same(const JobFingerprint& fingerprint) const {
  const Entries before =
      about(fingerprint_file(), [&] { return read_entries(fingerprint_file()); });
  const Entries now = entries_of(fingerprint);
  Entries either = before;
  either.insert(now.begin(), now.end());
  std::vector<std::string> changes;
  for (const auto& entry : either) {
    std::string change = change_of(entry.first, before, now, fingerprint);
    if (!change.empty()) changes.push_back(std::move(change));
  }
  if (changes.empty()) return;
  std::stable_partition(changes.begin(), changes.end(), [](const std::string& change) {
    return !change.starts_with(input_prefix);
  });
  const std::size_t shown = std::min<std::size_t>(changes.size(), 4);
  fail("{}{}", fmt::join(std::span(changes).first(shown), "; "),
       shown < changes.size() ? fmt::format("; and {} more", changes.size() - shown) : "");
}

bool ResumeRecord::is_outdated(const JobFingerprint& fingerprint) const {
  return fingerprint.is_outdated && fingerprint.is_outdated(read_entries(fingerprint_file()));
}

fs::path ResumeRecord::marker_of(Range slices) const {
  return folder_ / fmt::format("kept-{}-{}", slices.first, slices.end());
}

std::vector<Range> ResumeRecord::kept() const {
  std::vector<Range> ranges;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent)) {
    const std::string name = entry.path().filename().string();
    const std::vector<std::string_view> words = split_words(name, "-");
    if (words.size() != 3 || words[0] != "kept") continue;
    const long long first = try_integer(words[1]).value_or(-1);
    const long long end = try_integer(words[2]).value_or(-1);
    if (0 <= first && first < end && end <= max_side) {
      ranges.push_back({static_cast<int>(first), static_cast<int>(end - first)});
    }
  }
  return ranges;
}

void ResumeRecord::keep(const std::vector<Range>& ranges) const {
  // The fingerprint and the names of new files go to the disk first, so that no power cut leaves a
  // marker without them.
  OutputFile(fingerprint_file(), OutputFile::Mode::write, fingerprint_file()).sync();
  platform::sync_folder(folder_);
  for (const Range slices : ranges)
    const OutputFile marker(marker_of(slices), OutputFile::Mode::create, folder_);
  platform::sync_folder(folder_);
}

bool ResumeRecord::has_work() const {
  return !folder_.empty() && (!kept().empty() || is_file(solver_file()));
}

void ResumeRecord::forget(Range slices) const { fs::remove(marker_of(slices)); }

}  // namespace conecl::io
