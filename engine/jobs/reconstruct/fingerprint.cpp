#include "engine/jobs/reconstruct/fingerprint.hpp"

#include <fmt/core.h>

#include <conecl/error.hpp>
#include <conecl/version.hpp>

#include "engine/io/files/file_pattern.hpp"
#include "engine/io/formats/volume_layout.hpp"
#include "engine/io/scan/keys.hpp"
#include "engine/io/scan/scan_file.hpp"
#include "host/base/digest.hpp"
#include "host/base/text.hpp"

namespace conecl::jobs {
namespace {

constexpr const char* version_entry = "the version of conecl";
constexpr const char* revision_entry = "the revision of the method";

bool can_continue(const std::string& name, const std::string& stored, const std::string& now,
                  const fs::path& folder) {
  // Every release finishes the drafts of earlier ones, but cannot know those of later ones.
  if (name == version_entry) return !stored.empty() && io::naturally_before(stored, now);
  if (name == revision_entry) return io::naturally_before(stored, now);
  const auto normalised = [&](const std::string& value) {
    return value.empty() ? value : io::normalised_value(name, value, folder);
  };
  try {
    return normalised(stored) == normalised(now);
  } catch (const Error&) {
    return false;  // It is no key of a scan file, or has a value that this release does not know.
  }
}

}  // namespace

io::JobFingerprint fingerprint_of(const OpenedJob& opened) {
  const ReconstructJob& job = opened.job;
  // Paths are relative to the output's folder, so that the scan and the draft can move together.
  const fs::path folder = weakly_canonical(absolute(io::output_location(job.output)).parent_path());
  ScanSettings settings = job.settings;
  settings.fdk.memory = 0;
  io::JobFingerprint fingerprint;
  fingerprint.equivalent = [folder](const auto& name, const auto& stored, const auto& now) {
    return can_continue(name, stored, now, folder);
  };
  fingerprint.is_outdated = [&opened](const auto& stored) {
    const auto entry = stored.find(revision_entry);
    const long long revision = entry == stored.end() ? 1 : try_integer(entry->second).value_or(0);
    return revision < pipelines::revision &&
           revision < pipelines::first_revision_alike(opened.problem);
  };
  // Keys at their default are left out, so a key that a later release adds changes nothing.
  for (const auto& [key, access] : io::key_table()) {
    const std::string value = access.get(settings, folder);
    if (!value.empty()) fingerprint.settings[std::string(key.name)] = value;
  }
  fingerprint.settings[version_entry] = version();
  fingerprint.settings[revision_entry] = std::to_string(pipelines::revision);
  fingerprint.settings["the output"] = job.output.filename().string();
  if (job.slices) {
    fingerprint.settings["--slices"] = fmt::format("{}:{}", job.slices->first, job.slices->end());
  }
  // proximate is slow, and thousands of files share a few folders.
  std::map<fs::path, fs::path> relative;
  for (const fs::path& file : opened.scan.input_files) {
    const auto [parent, is_new] = relative.try_emplace(absolute(file).parent_path());
    if (is_new) parent->second = proximate(parent->first, folder);
    fingerprint.add_input((parent->second / file.filename()).lexically_normal().string(), file);
  }
  return fingerprint;
}

std::string digest_of_settings(const io::JobFingerprint& fingerprint) {
  std::string text;
  for (const auto& [name, value] : fingerprint.settings)
    text += fmt::format("{}\n{}\n", name, value);
  return digest(text);
}

}  // namespace conecl::jobs
