"""HTML tags that scraping leaves in a text. Each is one token, and no word."""

import re

_OF_LINES = "br|p|div|li|ul|ol|hr|tr|h[1-6]"
TAG = rf"</?(?i:{_OF_LINES}|span|a|b|i|u|em|strong|font|td)/?>"

is_tag = re.compile(TAG).fullmatch
is_line_tag = re.compile(rf"</?(?i:{_OF_LINES})/?>").fullmatch
