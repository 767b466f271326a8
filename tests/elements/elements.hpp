// Scans that several tests of finite elements share, so that their kernels are compiled once.
#pragma once

namespace dynscan::test {

// Nonlinear and coupled, on a strip that is periodic along x and whose height is scanned. The sources and the
// boundary are made so that the solution is u = 2 + sin(3t) y + y^2 and v = exp(-t) (1 + y), which quadratic
// elements hold exactly, with a `wave` along x added to u.
constexpr const char* driven_strip = R"(
system:
  type: pde
  parameters: {height: 1, wave: 0}
  domain: {x: {to: 1, sites: 4}, y: {to: height, sites: 5}, elements: p2}
  define:
    U: 2 + sin(3*t)*y + y^2 + wave*sin(2*pi*x)*(1 + y)
    V: exp(-t)*(1 + y)
    of_u(a, b): div(a*grad(a) - a*vector(1, b)) + 0.5*a_xy
    of_v(a, b): (1 + y*b)*b_yy + b_xx - a*b_y
  boundary:
    - periodic
    - low: {fixed: {u: U}, derivative: {v: v - V - V_y}}
      high: {fixed: {v: V}, derivative: {u: U_y + U^2 - u^2}}
  state: {u: U, v: V}
  equations:
    u: of_u(u, v) + 3*cos(3*t)*y - div(U*grad(U) - U*vector(1, V)) - 0.5*U_xy
    v: of_v(u, v) - V - of_v(U, V)
scan: {height: [1, 1.5]}
orbit: {time: 1, dt: 0.05}
analysis:
  last_states: {}
  integrals: {error: (u - U)^2 + (v - V)^2, area: 1}
)";

}  // namespace dynscan::test
