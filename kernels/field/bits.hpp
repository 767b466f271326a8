// A field of bits, 32 to a word, whose rule is applied to whole words.
//
// The rule is given *groups*: single cells, and counts of neighbours. Their binary digits index its table,
// which becomes a tree of bitwise choices. The tree of a table that is known when compiling has most of its
// branches cut off.
#pragma once

#include "kernels/field/base.hpp"

// NOLINTBEGIN(bugprone-infinite-loop): it does not see that `n` comes from the base
namespace dyn {

// The rule is a table over the binary digits of its *groups*: the cells and counts of neighbours that it
// uses.
struct BitKeys {
  DYN_KEY(Size, groups);
  DYN_KEY(Sizes, group_kind);
  DYN_KEY(Sizes, group_variable);
  DYN_KEY(Sizes, group_offset);  // three for each
  DYN_KEY(Sizes, group_digit);   // each one's first, and then the number of digits
  DYN_KEY(Size, digits);
  DYN_KEY(Flag, rule_is_fixed);  // the table is part of the shape
  DYN_KEY(Sizes, rule_table);
  DYN_KEY(Terms, rule);  // from which the kernel makes the table otherwise
};

// The binary digits of the number of set bits, at each place.
template <int Count, class Word>
DYN_INLINE void count_in_places(const Word (&bits)[Count], Word* digits) {
  Word sum = bits[0];
  if constexpr (Count > 1) {
    Word carries[Count / 2];
    unrolled<Count / 2>([&](auto pair) {
      constexpr int i = 2 * decltype(pair)::value + 1;
      const Word third = i + 1 < Count ? bits[smaller(i + 1, Count - 1)] : Word{};
      carries[i / 2] = (sum & bits[i]) | (third & (sum ^ bits[i]));
      sum = sum ^ bits[i] ^ third;
    });
    count_in_places(carries, digits + 1);
  }
  digits[0] = sum;
}

// Each place of a vector gets the word that lies `Step` places on, and the end gets `entering`.
template <int Step, class Vector>
DYN_INLINE Vector moved_by_a_word(const Vector& words, u32 entering) {
  constexpr u32 count = sizeof(Vector) / sizeof(u32);
  Vector from{};
  unrolled<count>([&](auto i) { from[i.value] = smaller(static_cast<u32>(i.value + Step), count); });
#if defined(__clang__) || DYN_GPU
  Vector moved{};
  unrolled<count>([&](auto i) { moved[i.value] = from[i.value] < count ? words[from[i.value]] : entering; });
  return moved;
#else
  return __builtin_shuffle(words, Vector{} | entering, from);
#endif
}

template <class System>
struct BitField : FieldBase<System, BitField<System>> {
  using Base = FieldBase<System, BitField>;
  using Base::context, Base::team, Base::n, Base::variables;
  using Grid = Sites<System>;
  using Cell = u32;
  static constexpr bool counts_bits = true;
  static constexpr u32 array_cells = Grid::padded / 32;
  static constexpr u32 state_cells = variables * array_cells;
  static constexpr u32 buffers = 2;

  Cell* cells;  // The bits past a row's end are 0.
  u32 present = 0;

  DYN_INLINE BitField(const Context<System>& here, FieldTeam<System>& threads, double* room, Cell* memory)
      : Base(here, threads, room), cells(memory) {
    if constexpr (!System::rule_is_fixed) tabulate();
  }

  DYN_INLINE Cell* array(int, int variable) const {
    return cells + (present * variables + variable) * array_cells;
  }

  template <int D0, int D1, int D2>
  static DYN_INLINE Real read(const Cell* array, const Site& site, Scalar beyond) {
    const u32 word =
        shifted<D0, D1, D2, u32>(array, site.at[0], site.at[1], site.at[2] / 32, beyond != 0 ? ~0U : 0);
    return select(mask_of(word >> site.at[2] % 32), Real(1), Real(0));
  }

  DYN_INLINE void take_over() {}

  DYN_INLINE void start() {
    team.template each<array_cells>([&](u32 index) {
      u32 words[variables] = {};
      DYN_ROLLED
      for (u32 bit = 0; bit < 32 && Grid::at(32 * index + bit).at[2] < Grid::columns; bit += lane_count) {
        const Site site = Grid::at(32 * index + bit);
        Real values[variables];
        this->initial_values(site, values);
        unrolled<variables>([&](auto v) {
          words[v.value] |= static_cast<u32>(lane_bits(Grid::valid(site) && values[v.value] != Real(0)))
                            << bit;
        });
      }
      unrolled<variables>([&](auto v) { array(0, v.value)[index] = words[v.value]; });
    });
    team.sync();
  }

  static DYN_INLINE bool bounded() { return true; }

  DYN_INLINE double count_ones(int variable) {
    u64 ones = 0;
    team.template each<array_cells>([&](u32 i) { ones += scalar::count_bits(array(0, variable)[i]); });
    return static_cast<double>(team.template combine<true>(ones));
  }

  DYN_HOT_LOOP void advance(u64 end, int) {
    DYN_ROLLED
    for (; n < end; ++n) {
#if DYN_GPU
      team.template each<array_cells / stack>([&](u32 index) {
        update<u32>(Grid::at(32 * (index / row_words * stack * row_words + index % row_words)));
      });
#else
      team.template each<Grid::rows / stack>([&](u32 number) { update_rows(number * stack); });
#endif
      team.sync();
      present = 1 - present;
    }
  }

 private:
  static constexpr u32 row_words = Grid::pitch / 32;
  // Words that lie above each other are updated together, as they share most of their neighbours. A GPU needs
  // enough words to be left for its threads.
  static constexpr int stack = System::shape(1) % 4 != 0 || (DYN_GPU && array_cells < 1 << 19) ? 1 : 4;
  static constexpr int entries = 1 << System::digits;
  static constexpr int table_words = (entries + 31) / 32;

  u32 table_[variables][table_words] = {};

  // Which ends of its row a vector of words reaches.
  enum Ends { neither_end, first_end, last_end, both_ends };

#if !DYN_GPU
  static constexpr u32 width = smaller<u32>(native::width<u32>, row_words >= 16  ? 16
                                                                : row_words >= 8 ? 8
                                                                                 : 4);
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the size in an alias
  typedef u32 Vector __attribute__((vector_size(4 * width)));

  // A row's last vector overlaps the one before it.
  DYN_INLINE void update_rows(u32 row) {
    const auto at = [&](u32 word) { return Grid::at(row * Grid::pitch + 32 * word); };
    if constexpr (Grid::columns % 32 != 0 || row_words < width) {
      // Vectors keep off the words that need an edge, which here runs through the last.
      constexpr u32 inner_end = row_words > width + 2 ? row_words - 2 : 1;
      for (u32 word = 1; word < inner_end; word += width)
        update<Vector>(at(smaller(word, inner_end - width)));
      for (u32 word = 0; word < row_words; word = word == 0 ? inner_end : word + 1) update<u32>(at(word));
    } else if constexpr (row_words == width) {
      update<Vector, both_ends>(at(0));
    } else {
      update<Vector, first_end>(at(0));
      for (u32 word = width; word < row_words - width; word += width) update<Vector>(at(word));
      update<Vector, last_end>(at(row_words - width));
    }
  }
#endif

  DYN_INLINE void tabulate() {
    unrolled<table_words>([&](auto word) {
      DYN_ROLLED
      for (int bit = 0; bit < smaller(entries, 32); ++bit) {
        Real x[System::groups], out[variables];
        unrolled<System::groups>([&](auto g) {
          constexpr int first = System::group_digit(decltype(g)::value);
          constexpr int end = System::group_digit(decltype(g)::value + 1);
          x[g.value] = static_cast<Scalar>(((32 * word.value + bit) & ((1 << end) - 1)) >> first);
        });
        System::rule(context.constant, x, Moment{}, out);
        unrolled<variables>(
            [&](auto v) { table_[v.value][word.value] |= (lane(out[v.value], 0) != 0 ? 1U : 0) << bit; });
      }
    });
  }

  // A word of a row, or the one before or after it, with what lies beyond the row's ends.
  template <int Distance>
  static DYN_INLINE u32 word_with_edge(const Cell* row, int word, u32 beyond) {
    if constexpr (Grid::columns % 32 == 0 && System::edge(2) == edge_periodic) {
      return row[word < 0 ? row_words - 1 : word == row_words ? 0 : word];
    } else {
      u32 bits = word >= 0 && word < static_cast<int>(row_words) ? row[word] : 0;
      if (Distance < 0 ? word >= 0 : 32 * word + 32 <= Grid::columns) return bits;
      for (int i = 0; i < (Distance < 0 ? -Distance : Distance); ++i) {
        const int column = Distance < 0 ? -1 - i : Grid::columns + i;
        const Neighbour source = Grid::template along<2>(column);
        const u32 bit = source.outside ? beyond & 1 : row[source.index / 32] >> source.index % 32 & 1;
        if (column >> 5 == word) bits |= bit << (column & 31);
      }
      return bits;
    }
  }

  // The cells at an offset from a word's.
  template <int D0, int D1, int D2, class Word, int Reached = neither_end>
  static DYN_INLINE Word shifted(const Cell* array, int i, int j, int word, u32 beyond) {
    const Neighbour plane = Grid::template step<0, D0>(i);
    const Neighbour line = Grid::template step<1, D1>(j);
    if (plane.outside || line.outside) return Word{} | beyond;
    const Cell* row = array + (static_cast<u32>(plane.index) * System::shape(1) + line.index) * row_words;
    const auto word_at = [&](int index) {
      if constexpr (sizeof(Word) > sizeof(u32)) {
        return bit_cast<Word>(*reinterpret_cast<const u32(*)[sizeof(Word) / sizeof(u32)]>(row + index));
      } else {
        return D2 == 0 ? row[index] : word_with_edge<D2>(row, index, beyond);
      }
    };
    if constexpr (D2 != 0 && (Reached & (D2 < 0 ? first_end : last_end)) != 0) {
      const Word own = word_at(word);
      const u32 edge = word_with_edge<D2>(row, D2 < 0 ? -1 : static_cast<int>(row_words), beyond);
      const Word beside = moved_by_a_word < D2 < 0 ? -1 : 1 > (own, edge);
      return D2 < 0 ? own << (-D2 & 31) | beside >> ((32 + D2) & 31)
                    : own >> (D2 & 31) | beside << ((32 - D2) & 31);
    } else if constexpr (D2 > 0) {
      return word_at(word) >> D2 | word_at(word + 1) << (32 - D2);
    } else if constexpr (D2 < 0) {
      return word_at(word) << -D2 | word_at(word - 1) >> (32 + D2);
    } else {
      return word_at(word);
    }
  }

  // The member's offset along an axis, in the group's own order.
  static constexpr int member_offset(int group, int member, int axis) {
    const int own = System::group_offset(3 * group + axis);
    if (System::group_kind(group) == group_cell || axis < 3 - System::rank) return own;
    if (System::group_kind(group) == group_neumann) return member / 2 == 2 - axis ? member % 2 * 2 - 1 : 0;
    const int place = member < members(group) / 2 ? member : member + 1;
    return place / (axis == 2 ? 1 : axis == 1 ? 3 : 9) % 3 - 1;
  }
  static constexpr int members(int group) {
    const int moore = System::rank == 1 ? 2 : System::rank == 2 ? 8 : 26;
    return System::group_kind(group) == group_cell    ? 1
           : System::group_kind(group) == group_moore ? moore
                                                      : 2 * System::rank;
  }

  // Whether no count in an entry of the table is more than its group has cells.
  static constexpr bool can_occur(int entry) {
    for (int group = 0; group < System::groups; ++group) {
      const int count = (entry & ((1 << System::group_digit(group + 1)) - 1)) >> System::group_digit(group);
      if (count > members(group)) return false;
    }
    return true;
  }

  static constexpr bool halves_agree(int variable, int first, int half) {
    for (int i = first; i < first + half; ++i) {
      if (System::rule_table(variable * entries + i) != System::rule_table(variable * entries + i + half))
        return false;
    }
    return true;
  }

  template <int Variable, int Digits, int First, class Word>
  DYN_INLINE Word look_up(const Word* digits) const {
    constexpr int half = (1 << Digits) / 2;
    if constexpr (Digits == 0 && System::rule_is_fixed) {
      return Word{} | (System::rule_table(Variable * entries + First) != 0 ? ~0U : 0);
    } else if constexpr (Digits == 0) {
      return Word{} | (0 - (table_[Variable][First / 32] >> First % 32 & 1));
    } else if constexpr (System::rule_is_fixed
                             ? halves_agree(Variable, First, System::rule_is_fixed ? half : 0)
                             : !can_occur(First + half)) {
      return look_up<Variable, Digits - 1, First>(digits);
    } else {
      const Word& digit = digits[Digits - 1];
      return (look_up<Variable, Digits - 1, First + half>(digits) & digit) |
             (look_up<Variable, Digits - 1, First>(digits) & ~digit);
    }
  }

  // The new word that lies `Row` rows after the site's, for each variable.
  template <int Row, int Reached, class Word>
  DYN_INLINE void apply_rule(const Site& site, Word* next) const {
    Word digits[System::digits];
    unrolled<System::groups>([&](auto number) {
      constexpr int group = decltype(number)::value;
      constexpr int variable = System::group_variable(group);
      Word bits[members(group)];
      unrolled<members(group)>([&](auto member) {
        constexpr int m = decltype(member)::value;
        bits[m] =
            shifted<member_offset(group, m, 0), member_offset(group, m, 1) + Row, member_offset(group, m, 2),
                    Word, Reached>(array(0, variable), site.at[0], site.at[1], site.at[2] / 32,
                                   this->beyond_edge(variable) != 0 ? ~0U : 0);
      });
      count_in_places(bits, digits + System::group_digit(group));
    });
    unrolled<variables>(
        [&](auto v) { next[v.value] = look_up<decltype(v)::value, System::digits, 0>(digits); });
  }

  // All is read before anything is written, so that the compiler reads each word once.
  template <class Word, int Reached = neither_end>
  DYN_INLINE void update(const Site& site) {
    Word next[stack][variables];
    unrolled<stack>([&](auto row) { apply_rule<decltype(row)::value, Reached>(site, next[row.value]); });
    const u32 within =
        Grid::columns % 32 != 0 && site.at[2] / 32 == row_words - 1 ? (1U << Grid::columns % 32) - 1 : ~0U;
    unrolled<stack * variables>([&](auto number) {
      constexpr int row = decltype(number)::value / variables;
      constexpr int variable = decltype(number)::value % variables;
      const Word word = next[row][variable] & within;
      Cell* place =
          cells + ((1 - present) * variables + variable) * array_cells + site.offset / 32 + row * row_words;
#if DYN_GPU
      *place = word;
#else
      __builtin_memcpy(place, &word, sizeof word);
#endif
    });
  }
};

}  // namespace dyn
// NOLINTEND(bugprone-infinite-loop)
