#include "apps/curves/group.hpp"

namespace modlane::curves {

Triple declare_triple(Signature& signature) {
  return {signature.secret_residue(), signature.secret_residue(), signature.secret_residue()};
}

void output_triple(Signature& signature, const Triple& point) {
  for (const Residue& each : point) signature.output(each);
}

std::vector<Operand> triple_of(const Results& results) {
  return {results.output(0), results.output(1), results.output(2)};
}

void PointColumns::assign(std::size_t item, const std::array<Integer, 3>& point) const {
  curves::assign(x[item], point[0]);
  curves::assign(y[item], point[1]);
  curves::assign(z[item], point[2]);
}

void Group::reject(const Chunk& chunk, const PointColumns& points, std::size_t item,
                   CurveStatus cause) const {
  chunk.fail(item, points.x.size(), cause);
  points.assign(item, generator());
}

void Group::require(const Chunk& chunk, const PointColumns& points, const Results& passed,
                    CurveStatus cause) const {
  for (std::size_t item = 0; item < points.x.size(); ++item) {
    if (declassify(passed.limbs(item)[0] == 0)) reject(chunk, points, item, cause);
  }
}

std::size_t encoded_size(const CurveContext& context, PointForm form) {
  if (context.model != Model::weierstrass || form == PointForm::x) return context.field_bytes;
  return 1 + context.field_bytes * (form == PointForm::compressed ? 1 : 2);
}

}  // namespace modlane::curves
