#include "reconstruction/ct/iterative/checkpoint.hpp"

#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::ct {
namespace {

// A checkpoint is these doubles, and then the floats of the solver's state.
struct Header {
  double format = 1;
  std::array<double, 9> domain{};
  double method = 0, subsets = 0, iterations = 0, penalty = 0, done = 0, residual = 0;
};

std::array<double, 9> outline_of(const Domain& domain) {
  const auto &size = domain.grid.size, &first = domain.first;
  return {1.0 * size[0],           1.0 * size[1],           1.0 * size[2],
          1.0 * first[0],          1.0 * first[1],          1.0 * first[2],
          1.0 * domain.rows.first, 1.0 * domain.rows.count, 1.0 * domain.views.size()};
}

std::uint64_t checkpoint_bytes(Solver& solver) {
  std::uint64_t bytes = sizeof(Header);
  for (const Vector* vector : solver.state()) bytes += sizeof(float) * vector->values();
  return bytes;
}

[[noreturn]] void refuse_checkpoint(std::string_view why) {
  fail("cannot resume: the checkpoint {}. Leave out {} to start over", why,
       vocabulary.option("resume"));
}

}  // namespace

void save_checkpoint_if_due(CheckpointStore& store, const Domain& domain,
                            const Milestone& milestone, const VectorSpace& space, Solver& solver) {
  if (!store.is_due(checkpoint_bytes(solver))) return;
  const SolverSettings& settings = milestone.settings;
  const Header header{.domain = outline_of(domain),
                      .method = 1.0 * static_cast<int>(settings.method),
                      .subsets = 1.0 * settings.subsets,
                      .iterations = 1.0 * settings.iterations,
                      .penalty = settings.penalty,
                      .done = 1.0 * milestone.done,
                      .residual = milestone.residual};
  store.save([&](const CheckpointStore::Append& append) {
    append(std::as_bytes(std::span(&header, 1)));
    for (const Vector* vector : solver.state()) {
      space.read(*vector, {0, vector->size[2]}, [&](Range /*planes*/, std::span<const float> some) {
        append(std::as_bytes(some));
      });
    }
  });
}

std::optional<Milestone> read_milestone(const CheckpointStore& store, const Domain& domain) {
  if (store.size() == 0) return std::nullopt;
  Header header;
  if (store.size() < sizeof header) refuse_checkpoint("is cut off");
  store.read(0, std::as_writable_bytes(std::span(&header, 1)));
  if (header.format != 1) refuse_checkpoint("is damaged, or of a later release");
  if (header.domain != outline_of(domain)) refuse_checkpoint("has other voxels or rays");
  const auto whole = [](double value, double most) {
    if (!(value >= 1 && value <= most)) refuse_checkpoint("is damaged");
    return static_cast<int>(value);
  };
  return Milestone{
      {static_cast<Method>(whole(header.method, static_cast<int>(Method::tv))),
       whole(header.subsets, max_views), whole(header.iterations, 1e9), header.penalty},
      whole(header.done, header.iterations),
      header.residual};
}

void restore_solver(const CheckpointStore& store, const VectorSpace& space, Solver& solver) {
  if (store.size() != checkpoint_bytes(solver)) refuse_checkpoint("has the wrong length");
  std::uint64_t offset = sizeof(Header);
  for (Vector* vector : solver.state()) {
    space.write(*vector, [&](std::span<float> some) {
      store.read(offset, std::as_writable_bytes(some));
      offset += some.size_bytes();
    });
  }
}

}  // namespace conecl::ct
