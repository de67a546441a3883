#include "engine/diagnostics/tuner.hpp"

#include "engine/diagnostics/pair_tuner.hpp"
#include "engine/diagnostics/timed_pair.hpp"
#include "reconstruction/ct/projectors/kernel_shape.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"

namespace conecl::test {
namespace {

TEST_CASE(
    "a search starts from the default, checks what it tries, and picks among the right ones") {
  const diagnostics::DataSet job =
      diagnostics::stand_in(diagnostics::geometry_of({"", 0, 6, 39, 30, 10, 200}, true),
                            Grid::centred({40, 40, 40}, {6, 6, 6}));
  diagnostics::Search search = search_settings(device(), job, 1e-9, {});
  REQUIRE(search.trials.size() == 1);
  CHECK(search.winner().settings ==
        ct::choose_kernel(device().info(), Kernel::automatic, job.geometry, {}).settings);
  CHECK(search.winner().relative_rms < 1e-3);
  search.trials.push_back({.gups = 1e9, .problem = "wrong result"});
  CHECK(search.winner().gups < 1e9);

  diagnostics::DataSet spoilt = with_views(job, 6);
  spoilt.images.as<float>()[39 * 15 + 20] = std::nanf("");
  check_mentions(error_of([&] { search_settings(device(), spoilt, 1e-9, {}).winner(); }),
                 "wrong result");
}

TEST_CASE("the projector's search starts from the default, and its winner is used") {
  constexpr auto direction = ct::Direction::adjoint;
  const auto trials = diagnostics::search_pair_settings(device(), direction, 1e-9, {});
  REQUIRE(trials.size() == 1);
  CHECK(trials[0].gups > 0);
  CHECK(trials[0].settings == ct::pair_candidates(direction, device().info(), {}).front());
  ct::PairSettings tuned = trials[0].settings;
  tuned.batch = 2;
  CHECK(
      ct::pair_candidates(direction, device().info(), {{"projector-adjoint", ct::to_tuned(tuned)}})
          .front() == tuned);
  check_mentions(
      error_of([&] {
        ct::pair_candidates(direction, device().info(), {{"projector-adjoint", {"gpy"}}});
      }),
      "tuning file", "gpy");

  diagnostics::TimedPair timed(device(),
                               diagnostics::geometry_of({"", 0, 6, 39, 30, 10, 200}, false),
                               diagnostics::cube(20));
  timed.use({{}, tuned});
  CHECK(timed.gups(ct::Direction::forward, 1) > 0);
  CHECK(timed.gups(direction, 1) > 0);
  CHECK(timed.gap() < 1e-5);
}

}  // namespace
}  // namespace conecl::test
