#include "config/arrays/array.hpp"

#include "config/pattern.hpp"
#include "config/text_file.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

Array array_of(const std::string& text) { return read_text_array(decode_text("a.txt", text), 100); }

TEST(TextArray, ReadsWhatEditorsAndSpreadsheetsSave) {
  for (const std::string& text :
       Names{"0.5 1.5\n-2 3\n", "0.5,1.5\r\n-2,3", "0,5;1,5\n-2;3\n", "\"0,5\",\"1,5\"\n\"-2\",\"3\"\n",
             "0,5\t1,5\n-2\t3\n", "0,5 1,5\n-2,0 3,0\n", "0.5|1.5\n-2|3\n", "0.5,1.5,\n,,\n-2,3,\n",
             "My first field, on 2 rows\n\nleft,right\n1/2,3/2\n−2,+3\n"}) {
    EXPECT_EQ(array_of(text), (Array{{2, 2}, {0.5, 1.5, -2, 3}})) << text;
  }
}

TEST(TextArray, TakesBlanksCommasAndSemicolonsInAnyLayout) {
  for (const std::string& text :
       Names{"1,500;2\n3;4.25\n", "1.5,\t2\n3 ,4.25\t\n", "\t1.5\t2\n\t3\t4.25\t\n", "1.5 \t 2\n3 4.25\n",
             "1.5;2\n3 4.25\n", "#####\n#---\n1.5 2  # top, left\n3 4.25 ### end\n",
             "  1.5   2\n\n  3   4.25\n"}) {
    EXPECT_EQ(array_of(text), (Array{{2, 2}, {1.5, 2, 3, 4.25}})) << text;
  }
  EXPECT_EQ(array_of("0,5\n1,500\n"), (Array{{2, 2}, {0, 5, 1, 500}}));
  EXPECT_EQ(array_of("1\t2 3\n"), (Array{{1, 3}, {1, 2, 3}}));
}

TEST(TextArray, NamesWhatItCannotRead) {
  const std::string empty = ": each cell of an array must be a finite number, but this one is empty";
  std::string long_row;
  for (int i = 0; i <= 100; ++i) long_row += "0 ";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"1\t\t3\n4\t5\t\n", "a.txt:1:3" + empty},
           {"1\t2\t\n\t5\t6\n", "a.txt:2:1" + empty},
           {"1\t\t3\n4\t\t6\n", "a.txt:1:3" + empty},
           {"\t2\t3\n4\t5\t\n", "a.txt:1:1" + empty},
           {"nan,nan\n1,2\n", "not 'nan'"},
           {"x,1\n2,3\n", "not 'x'"},
           {"1,####\n2,####\n", "not '####'"},
           {"1;2\n3,4\n", "a.txt:2:1: this row has 1 value"},
           {"\"1,500\",\"2\"\n", "could mark decimals or thousands"},
           {"1,500\t2.5\n", "could mark decimals or thousands"},
           {"1,2 3\n", "a.txt:1:3"},
           {"1,(2)\n", "could mean a minus"},
           {"2024-01-02,1\n", "looks like a date"},
           {long_row, "more values than the field has sites"},
           {"Title\n", "holds no numbers"}}) {
    try {
      array_of(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), message));
    }
  }
}

TEST(TextArray, InAnOutputOfTheFirstRevisionKeepsTheValuesThatItHad) {
  InputFiles files{
      {"quotes", "\"0,5\",\"1,5\"\n"}, {"gaps", "1\t\t3\n4\t5\t\n"}, {"clean", "1\t2 # as typed\r\n"}};
  migrate_text_arrays("system: {state: {a: {file: quotes}, b: {file: gaps}, c: {file: clean}, d: 1}}", files);
  EXPECT_EQ(array_of(Bytes(files["quotes"].bytes())), (Array{{1, 4}, {0, 5, 1, 5}}));
  EXPECT_EQ(array_of(Bytes(files["gaps"].bytes())), (Array{{2, 2}, {1, 3, 4, 5}}));
  EXPECT_EQ(files["clean"].bytes(), "1\t2 # as typed\r\n");
}

}  // namespace
}  // namespace dynscan::test
