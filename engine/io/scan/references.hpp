#pragma once

#include <conecl/scan_settings.hpp>

#include "engine/io/formats/stack.hpp"

// The flat and dark images of a scan.
namespace conecl::io {

/// The whole list of a key, from its two fields.
Paths entries_of(const fs::path& first, const Paths& more);

/// Sets the flat and dark images of `normalisation`, and adds their files to `input_files`.
void load_flat_and_dark(const ScanSettings& settings, const Stack& projections,
                        Normalisation& normalisation, Paths& input_files, const Observer& observer);

}  // namespace conecl::io
