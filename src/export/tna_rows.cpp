#include "export/tna_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "export/cells.hpp"

namespace dynscan {
namespace {

// With AnT's 16 digits, and a space after it.
void append_real(std::string& line, double number) {
  std::array<char, 32> digits;
  const double plain = std::isnan(number) ? std::abs(number) : number;
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), plain,
                                           std::chars_format::scientific, 15)
                                 .ptr);
  line += ' ';
}

double real_of(const StoredValue& value) {
  Unpacker bytes(value.bytes);
  return value.bytes.size() == sizeof(float) ? bytes.get<float>() : bytes.get<double>();
}

class TnaWriter {
 public:
  TnaWriter(const Path& path, const Output& content, const std::string& result, const Tna& tna,
            RowBuffer& out)
      : scan_(content.scan),
        tna_(tna),
        out_(out),
        text_(out.text),
        values_(path, content, stored_result(scan_, result)),
        per_point_(values_.size() / scan_.layout.points),
        width_(scan_.system.observables.size()) {
    if (scan_.result_index("period") >= 0) periods_.emplace(path, content, stored_result(scan_, "period"));
    if (scan_.result_index("last_times") >= 0)
      times_.emplace(path, content, stored_result(scan_, "last_times"));
  }

  bool write() {
    Names scanned;
    for (auto axis = scan_.axes.rbegin(); axis != scan_.axes.rend(); ++axis)
      scanned.insert(scanned.end(), axis->targets.begin(), axis->targets.end());
    text_ += fmt::format("# scanned: {}\n", scanned.empty() ? "nothing" : join(scanned, " "));
    if (tna_.rows == Rows::regions) return write_regions();
    for (u64 point = 0; point < scan_.layout.points; ++point) {
      write_point(point);
      if (!out_.go_on()) return false;
    }
    return true;
  }

 private:
  using Rows = Tna::Rows;

  void write_point(u64 point) {
    const std::int32_t period = periods_ ? period_at(point) : 0;
    const auto cycle = static_cast<u64>(std::max(period, 0));
    switch (tna_.rows) {
      case Rows::values: return write_values(point);
      case Rows::periodic_states: return write_newest_first(point, cycle);
      case Rows::acyclic_states: return write_newest_first(point, period == 0 ? tna_.last : 0);
      case Rows::periodic_cobweb: return write_cobweb(last_states(point, cycle), true);
      case Rows::cobweb: return write_cobweb(last_states(point, tna_.last), false);
      case Rows::orbit: return write_orbit(point);
      case Rows::periodic_symbols: return write_word(point, period);
      case Rows::symbols: return write_symbols(point);
      case Rows::selection:
        if (cycle == tna_.period && period >= 0) text_ += cells(point) + '\n';
        return;
      case Rows::regions: return;
    }
  }

  std::int32_t period_at(u64 point) { return Unpacker(periods_->at(point).bytes).get<std::int32_t>(); }

  std::string cells(u64 point) const {
    std::string line;
    for (auto axis = scan_.axes.rbegin(); axis != scan_.axes.rend(); ++axis) {
      for (std::size_t i = 0; i < axis->targets.size(); ++i)
        append_real(line, axis->value(point % axis->points, i));
      point /= axis->points;
    }
    return line;
  }

  // Oldest first. States that the orbit lacks, such as all of one that diverged, are left out.
  std::vector<double> last_states(u64 point, u64 count) {
    std::vector<double> states;
    for (u64 i = (point + 1) * per_point_ - count * width_; i < (point + 1) * per_point_; ++i) {
      const double value = real_of(values_.at(i));
      if (states.size() % width_ == 0 && std::isnan(value)) {
        i += width_ - 1;
      } else {
        states.push_back(value);
      }
    }
    return states;
  }

  std::string_view last_symbols(u64 point, u64 count) {
    std::string_view word = values_.at(point).bytes;
    word = word.substr(0, word.find('\0'));
    return word.substr(word.size() - std::min<u64>(count, word.size()));
  }

  void end_with_state(const std::vector<double>& states, u64 index) {
    for (u64 i = 0; i < width_; ++i) append_real(text_, states[index * width_ + i]);
    text_.back() = '\n';
  }

  void write_values(u64 point) {
    text_ += cells(point);
    for (u64 i = point * per_point_; i < (point + 1) * per_point_; ++i) {
      if (values_.kind() == ValueKind::real) {
        append_real(text_, tna_.scale * real_of(values_.at(i)));
      } else {
        append_value(text_, values_.at(i), TextFormat::gnuplot);
        text_ += ' ';
      }
    }
    text_.back() = '\n';
  }

  void write_newest_first(u64 point, u64 count) {
    if (count == 0) return;
    const std::vector<double> states = last_states(point, count);
    const std::string start = cells(point);
    for (u64 index = states.size() / width_; index-- > 0;) {
      text_ += start;
      end_with_state(states, index);
    }
  }

  // The corners of the path, without the scanned values. A cycle's is closed; any other rises from the axis.
  void write_cobweb(const std::vector<double>& x, bool closed) {
    if (x.size() < (closed ? 1U : 2U)) return;
    const auto corner = [&](double across, double up) {
      append_real(text_, across);
      append_real(text_, up);
      text_.back() = '\n';
    };
    const auto step = [&](double from, double to) {
      corner(from, from);
      corner(from, to);
    };
    // These first corners are drawn again below, but scripts may count on AnT's rows.
    corner(x[0], closed ? x[0] : 0);
    corner(x[0], closed ? x[0] : x[1]);
    for (std::size_t i = 1; i < x.size(); ++i) step(x[closed || i > 1 ? i - 1 : 1], x[i]);
    if (!closed) return;
    step(x.back(), x[0]);
    corner(x[0], x[0]);
  }

  void write_orbit(u64 point) {
    const std::vector<double> states = last_states(point, tna_.last);
    const std::string start = cells(point);
    const u64 count = states.size() / width_;
    for (u64 index = 0; index < count; index += tna_.every) {
      const u64 before_end = count - index;
      const double time = times_ ? real_of(times_->at((point + 1) * (per_point_ / width_) - before_end))
                                 : static_cast<double>(scan_.system.steps().count + 1 - before_end);
      text_ += fmt::format("{}{:.15g} ", start, tna_.scale * time);
      end_with_state(states, index);
    }
  }

  void write_word(u64 point, std::int32_t period) {
    text_ += cells(point);
    for (const char symbol : last_symbols(point, static_cast<u64>(std::max(period, 0))))
      text_ += {symbol, ' '};
    text_ += period == 0 ? "periodical sequence not found\n" : fmt::format("({})\n", period);
  }

  void write_symbols(u64 point) {
    const std::string start = cells(point);
    const std::string_view word = last_symbols(point, tna_.last);
    u64 step = scan_.system.steps().count - word.size();
    for (const char symbol : word) text_ += fmt::format("{}{} {}\n", start, ++step, symbol);
  }

  // A point lies on a border if its period differs from that of one of the four neighbours that come before
  // it, other than those on a border. That keeps borders one point wide. The fast axis is the outer loop
  // here.
  bool write_regions() {
    const u64 rows = scan_.axes[0].points;
    const u64 columns = scan_.axes[1].points;
    constexpr std::int32_t on_border = std::numeric_limits<std::int32_t>::min();
    std::vector<std::int32_t> periods(scan_.layout.points);
    for (u64 point = 0; point < periods.size(); ++point) periods[point] = period_at(point);
    for (u64 i = 0; i < columns; ++i) {
      for (u64 j = 0; j < rows; ++j) {
        std::int32_t& own = periods[j * columns + i];
        const auto differs = [&](u64 column, u64 row) {
          const std::int32_t other = row < rows ? periods[row * columns + column] : on_border;
          return other != on_border && other != own;
        };
        const u64 left = i - (i > 0 ? 1 : 0);
        const u64 below = j - (j > 0 ? 1 : 0);
        if (!differs(left, below) && !differs(left, j) && !differs(left, j + 1) && !differs(i, below))
          continue;
        own = on_border;
        text_ += cells(j * columns + i);
        text_.back() = '\n';
      }
      if (!out_.go_on()) return false;
    }
    return true;
  }

  const Scan& scan_;
  const Tna& tna_;
  RowBuffer& out_;
  std::string& text_;
  ResultReader values_;
  std::optional<ResultReader> periods_;
  std::optional<ResultReader> times_;
  u64 per_point_;  // values
  u64 width_;      // of a state
};

}  // namespace

bool write_tna_rows(const Path& path, const Output& content, const std::string& result, const Tna& tna,
                    RowBuffer& out) {
  return TnaWriter(path, content, result, tna, out).write();
}

}  // namespace dynscan
