#include "engine/io/scanners/scanner_file.hpp"

#include "engine/io/files/text_file.hpp"
#include "engine/io/formats/formats.hpp"
#include "engine/io/formats/series.hpp"
#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::io {
namespace {

/// 0 for a file that cannot be read, so that it fits no count of views.
int image_count(const ImageSet& set) {
  if (set.files.size() > 1) return static_cast<int>(set.files.size());
  try {
    return open_stack(set.files[0])->shape().views;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

IniFile::IniFile(const fs::path& path) {
  const std::string text = read_text_file(path, max_scanner_file_bytes);
  Fields* current = &sections_[""];
  for (const std::string_view whole : split_lines(text)) {
    const std::string_view line = trimmed(whole);
    if (line.starts_with('[')) {
      current = &sections_[folded_key(line.substr(0, line.find(']')))];
    } else {
      current->add_line(line);
    }
  }
}

const Fields& IniFile::section(std::string_view name) const {
  if (!sections_.contains(folded_key(name))) {
    fail("it has no [{}] section, so it is cut off or is another kind of file", name);
  }
  return optional_section(name);
}

const Fields& IniFile::optional_section(std::string_view name) const {
  static const Fields none;
  const auto found = sections_.find(folded_key(name));
  return found == sections_.end() ? none : found->second;
}

fs::path find_scanner_images(const fs::path& file, const fs::path& expected, int views,
                             const Observer& observer) {
  if (!expected.empty() && !find_files(expected).empty()) return expected;
  Paths fitting;
  Paths named;
  for (const ImageSet& set : find_image_sets(list_files(file.parent_path()))) {
    const int images = image_count(set);
    if (images == views || images == views + 1) fitting.push_back(set.pattern);
    if (is_named_as_projections(set)) named.push_back(set.pattern);
  }
  // A set that is named as projections is taken even with a wrong count, so that this is reported.
  const Paths& found = fitting.size() == 1 ? fitting : named;
  if (found.size() != 1) return expected;
  observer.note(fmt::format("{} is taken as the images of {}", found[0].filename().string(),
                            file.filename().string()));
  return found[0];
}

void warn_of_unconfirmed_signs(std::string_view manufacturer, const Observer& observer) {
  observer.warn(fmt::format(
      "no reconstruction has confirmed the turning direction, offsets or handedness of {} files. "
      "Check the first two with {}",
      manufacturer, vocabulary.aligner));
}

}  // namespace conecl::io
