#include "config/table.hpp"

#include "config/text_file.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

Table parse(const std::string& bytes) { return parse_table(decode_text("p.csv", bytes), {"a", "b", "x"}); }

TEST(PointTable, ReadsWhatEditorsAndSpreadsheetsSave) {
  const std::string utf16(
      "\xff\xfe"
      "a\0\t\0b\0\n\0"
      "1\0.\0"
      "5\0\t\0-\0"
      "2\0\n\0"
      "0\0.\0"
      "2\0"
      "5\0\t\0"
      "3\0",
      36);
  for (const std::string& text :
       Names{"a,b\n1.5,-2\n0.25,3\n",
             "\xef\xbb\xbf"
             "a,b\r\n1.5,-2\r\n0.25,3",
             "a,b\r1.5,-2\r0.25,3\r", "a;b\n1,5;-2\n0,25;3\n", "a\tb\n1.5\t−2\n\n\t\n0.25\t+3\n",
             "My points\n\n a , b ,\n\"1.5\", -2,\n,,\n2.5E-1,3,\n",
             "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"0,25\",\"3\"\n", "# a b\n1.5   -2\n# a remark\n1/4 3\n",
             "```csv\na,b # names\n#---\n1.5,-2 # first\n0.25,3\n```\n", utf16}) {
    const Table table = parse(text);
    EXPECT_EQ(table.columns, (Names{"a", "b"})) << text;
    EXPECT_EQ(table.values, (Values{1.5, -2, 0.25, 3})) << text;
  }
}

TEST(PointTable, NamesWhatItCannotRead) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"1,2\n3,4\n", "p.csv:1:1: the table has no header"},
           {"a,bb\n1,2\n",
            "p.csv:1:3: the column 'bb' is neither a parameter nor a variable; did you mean 'b'?"},
           {"a,a\n1,2\n", "p.csv:1:3: the column 'a' is given twice"},
           {"a,b\n", "p.csv has no points"},
           {"a,b\n1,2\n1,5,2\n", "p.csv:3:1: this row has 3 values, but the header names 2"},
           {"a,b\n,2\n", "p.csv:2:1: the value of a is missing"},
           {"a,b\n1,2\n#DIV/0!,2\n", "p.csv:3:1: the value of a is a spreadsheet's error"},
           {"a,b\n#N/A,2\n", "p.csv:2:1: the value of a is a spreadsheet's error"},
           {"a,b\n1,(0.25)\n", "p.csv:2:3: the brackets around the value of b could mean a minus"},
           {"a,b,Remarks\n1,2,good\n3,4,bad\n", "p.csv:1:5: the column 'Remarks' is neither"},
           {"a,b\n1,nan\n", "p.csv:2:3: the value of b is 'nan'; write a finite number"},
           {"a,b\n1,2.5-\n", "p.csv:2:3: the value of b has its minus at the end"},
           {"a;b\n1 234,5;2\n", "p.csv:2:1: the value of a has thousands separators"},
           {"a;b\n1,500;2\n", "p.csv:2:1: the comma in '1,500' could mark decimals or thousands"},
           {"a;b\n1.200,5;2\n", "p.csv:2:1: the value of a has thousands separators"},
           {"a,b\n2024-01-02,2\n", "p.csv:2:1: the value of a looks like a date"}}) {
    try {
      parse(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), message));
    }
  }
}

}  // namespace
}  // namespace dynscan::test
