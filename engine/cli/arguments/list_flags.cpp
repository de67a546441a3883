#include "engine/cli/arguments/list_flags.hpp"

#include <algorithm>
#include <map>

#include "engine/cli/arguments/scan_flags.hpp"
#include "engine/io/files/input_file.hpp"
#include "engine/io/scan/keys.hpp"
#include "host/base/text.hpp"

namespace conecl::cli {
namespace {

using Words = std::vector<std::string>;

const io::KeyEntry* key_of_flag(const std::string& word) {
  for (const io::KeyEntry& entry : io::key_table()) {
    if (word == flag_of(entry.key.name)) return &entry;
  }
  return nullptr;
}

bool takes(io::ListItems items, const std::string& flag) {
  const io::KeyEntry* entry = key_of_flag(flag);
  return entry != nullptr && entry->access.items == items;
}

bool is_list_item(std::string_view word, bool ranges) {
  const std::size_t end = ranges ? word.find_first_of(",:-", 1) : word.find(',');
  return try_number(word.substr(0, end)).has_value() && !(ranges && io::is_file(word));
}

Words with_numbers_joined(const Words& given) {
  Words words;
  bool in_list = false;
  bool ranges = false;
  for (const std::string& word : given) {
    const bool number = is_list_item(word, ranges);
    if (in_list && number && !io::is_folder(word)) {
      words.back().append(" ").append(word);
    } else {
      in_list = number && !words.empty() && words.back().starts_with("--");
      ranges = in_list ? ranges : takes(io::ListItems::ranges, word);
      words.push_back(word);
    }
  }
  return words;
}

/// `--flat a --flat b`, or `--flat a b` once the scan has been named.
Words with_files_joined(const Words& given) {
  const bool scan_named = given.size() > 1 && !given[1].starts_with('-');
  Words words;
  std::map<std::string, std::size_t> list_of_flag;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::size_t equals = given[i].find('=');
    const std::string flag = given[i].substr(0, equals);
    Words names;
    if (takes(io::ListItems::files, flag)) {
      if (equals != std::string::npos) names.push_back(given[i].substr(equals + 1));
      while (i + 1 < given.size() && !given[i + 1].starts_with('-') &&
             (scan_named || names.empty()))
        names.push_back(given[++i]);
    }
    if (names.empty()) words.push_back(given[i]);
    for (const std::string& name : names) {
      const auto [list, is_new] = list_of_flag.try_emplace(flag, words.size() + 1);
      if (is_new) {
        words.insert(words.end(), {flag, name});
      } else {
        words[list->second] += io::file_separator + name;
      }
    }
  }
  return words;
}

Words with_switches_set(const Words& given) {
  const Words values{"true", "false", "on", "off", "yes", "no", "0", "1"};
  Words words;
  for (std::size_t i = 0; i < given.size(); ++i) {
    words.push_back(given[i]);
    const io::KeyEntry* entry = key_of_flag(given[i]);
    if (entry == nullptr || entry->key.value != "true|false") continue;
    if (i + 1 == given.size() || std::ranges::count(values, lower_case(given[i + 1])) == 0)
      words.emplace_back("true");
  }
  return words;
}

}  // namespace

Words with_lists_joined(const Words& given) {
  return with_switches_set(with_files_joined(with_numbers_joined(given)));
}

}  // namespace conecl::cli
