// One step of a flow by collocation at seven Radau points. The method has order 13 and is L-stable, so it
// serves smooth and stiff flows alike, and its polynomial gives the orbit within the step.
#pragma once

#include "curves/model.hpp"

namespace dynscan::curves {

class RadauStep {
 public:
  static constexpr int stages = 7;

  // `tolerance` bounds the polynomial's last coefficient. The error at a step's end is about its square.
  RadauStep(Model& model, double tolerance) : model_(model), tolerance_(tolerance) {}

  // False if the stages' equations were not solved. It starts from the polynomial of the step before, if
  // that began or ended at `from`.
  bool take(const Place& from, double length);
  // Carries `slopes`, the derivatives of `from.x` by whatever a Function's columns stand for, to the end.
  Matrix carry(const Matrix& slopes);
  // Of the state, and of the slopes if they were carried, in tolerances.
  double error() const { return error_; }

  double length() const { return length_; }
  // The place after this share of the step.
  Place at(double share) const;
  // Adds the integral of `of` over the step to `sum`.
  void integrate(const std::function<Vector(const Vector&)>& of, Vector& sum) const;

 private:
  void interpolate(double share, double* change) const;
  void evaluate_stages(bool with_slopes);

  Model& model_;
  double tolerance_;
  Place from_, stage_;
  double length_ = 0;
  double error_ = 0;
  bool solved_ = false;
  Matrix changes_;  // of the state, from the start to each stage
  Matrix rates_;    // at each stage
  Matrix slopes_;   // of those rates; a row for each stage and variable
  Matrix newton_, sides_;
  Lu lu_;
};

}  // namespace dynscan::curves
