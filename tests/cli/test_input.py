"""What the reader accepts, and that it names the cause of what it does not."""

from command import CommandTest, Failure

MIB = 2**20


class Input(CommandTest):
    def test_spellings_of_the_same_items(self):
        for text in [
            "10 3\n500 234",
            "10,3\r\n500,234\r\n",
            "10;3;;\r500 ; 234;\r",
            "\ufeff10\t3\t\n\ufeff  500    234  \n",
            '"10","3",""\n\' 500 \', "234"\n',
            '# title\n\n,,\n"",""\n10 3 # note\n \t\n"# a, b",\n500 234#note\n',
            "+010 0x3\n0X1F4 0x00eA\n",
            "-3 -10\n-0xEA -500\n",
            "a b\n10 3\n500 234\n",
            '\ufeff# title\n\n"B";"A";\r\n3;10\r\n234;500\r\n',
        ]:
            with self.subTest(text):
                self.check("sub -m 1009", text, [7, 266])

    def test_no_items(self):
        for text in ["", "\n", "\ufeff", "a,b\n", "# nothing"]:
            self.check("sub -m 7", text, [])

    def test_bad_line_fails_alone(self):
        for line, cause in {
            "1.23E+45 2": "digits were lost",
            "1.0 2": "fraction",
            "ff 2": "hex without 0x",
            "2 1f": "column 2",
            "1,234 5": "digit grouping",
            "1 234,5": "digit grouping",
            '"1,234",5': "digit grouping",
            "1\u00a0234 5": "no-break space",
            "\u22121 2": "Unicode minus",
            "1\0 2": "NUL",
            "1\x1b[2J 2": "\\x1b",
            "1,,2": "empty cell",
            ",1,2": "empty cell",
            '1,"",2': "empty cell",
            '"1 2': "not closed",
            '"1"2': "closing quote",
            "#N/A,2": "spreadsheet",
            "#SPILL!": "spreadsheet",
            "#ERROR!,5": "spreadsheet",
            "1,5;7": "decimal comma",
            "1 2 3": "expected 2 columns (a b), found 3",
            "1": "found 1",
            "- 1": "no digits",
            "2^3 1": "'^'",
            "b a": "hex without 0x",
            "Totals for 12 days": "title row",
            "NaN 2": "column 1: not a number",
        }.items():
            with self.subTest(line):
                errors = self.check("add -m 7", f"1 2\n\n{line}\n2 2\n", [3, Failure(cause), 4])
                self.assertIn("line 3: ", errors)

    def test_grouping_that_would_give_the_right_count(self):
        for line in ["1,234 7", "1,234;7", "1,234, 7", "1 234,7", "7\t-1 234"]:
            self.check("add", line, [Failure("digit grouping")])
        self.check("add", "1,234,7\n1 234   7\n1,23 7\n", [235 % 7, 235 % 7, 3])

    def test_missing_modulus(self):
        self.check("add", "1 2\n", [Failure("is -m missing?")])

    def test_header_orders_the_columns(self):
        self.check("pow", "M,e,A\n101,2,3\n", [9])
        self.check("eval top/low -m 101", "TOP low\n6 3\n", [2])
        self.check("sub -m 101", "My numbers\nb,a\n1,5\n", [Failure("title row"), 4])

    def test_header_that_does_not_fit(self):
        self.check_refused("mul -m 7", "-m gives", "a,m\n2,3\n")
        self.check_refused("pow -e 3", "-e gives", "a,e\n2,3\n")
        self.check_refused("mul -m 7", "once", "a,a\n2,3\n")
        self.check_refused("mul", "is -m missing?", "a,b\n2,3\n")
        self.check("mul -m 7", "x,y\n2,3\n", [Failure("a b"), 6])

    def test_utf16(self):
        for encoding in ["utf-16-le", "utf-16-be"]:
            for text in ["\ufeff1 2\n", "1 2\n", "\n1 2\n", "# note\n1 2\n"]:
                self.check_refused("add -m 7", "UTF-16", text.encode(encoding))

    def test_longest_line(self):
        text = "1".rjust(MIB) + "\r\n" + "2".rjust(MIB + 1) + "\r\n3\n" + "4" * (20 * MIB)
        errors = self.check("reduce -m 7", text, [1, Failure("1 MiB"), 3, Failure("1 MiB")])
        self.assertRegex(errors, "line 2: .*\n.*line 4: ")

    def test_errors_do_not_repeat_digits(self):
        errors = self.check("pow -m 7", "2 987654321x\n987654321\n", [Failure("")] * 2)
        self.assertNotIn("9876", errors)
