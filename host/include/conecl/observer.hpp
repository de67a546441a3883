#pragma once

#include <functional>
#include <string>

namespace conecl {

/// How long work talks to its caller; the library itself never prints. Every callback is optional
/// and runs on the calling thread. An exception thrown from one cancels the work. A long step
/// repeats its latest progress, so that it can be cancelled too.
struct Observer {
  std::function<void(const std::string&)> on_note;     ///< Something decided or assumed.
  std::function<void(const std::string&)> on_warning;  ///< The result may be wrong, and why.
  std::function<void(double)> on_progress;             ///< The share done, from 0 to 1.

  void note(const std::string& text) const {
    if (on_note) on_note(text);
  }
  void warn(const std::string& text) const {
    if (on_warning) on_warning(text);
  }
  void progress(double share) const {
    if (on_progress) on_progress(share);
  }
};

}  // namespace conecl
