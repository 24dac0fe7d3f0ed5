import unittest

from slug import slugify


class SlugifyTest(unittest.TestCase):
    def test_joins_words(self):
        self.assertEqual(slugify("wooden  ox"), "wooden-ox")

    def test_is_lower_case(self):
        self.assertEqual(slugify("Wooden Ox"), "wooden-ox")
