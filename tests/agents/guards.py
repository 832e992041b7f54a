"""Guards that decide by words in a call's text."""

# `forbidden` is denied, `doubtful` gets a question, and `blessed` is approved by a named rule.
BY_WORDS = """
otherwise = "allow"

[[rules]]
name = "no-forbidden"
when = "matches(input.command, 'forbidden') or matches(input.file_path, 'forbidden') or matches(input.url, 'forbidden')"
then = "deny"

[[rules]]
name = "no-forbidden-notes"
when = "tool == 'mcp__notes__save_note' and matches(input.name, 'forbidden')"
then = "deny"

[[rules]]
name = "check-doubtful"
when = "matches(input.command, 'doubtful')"
then = "ask"

[[rules]]
name = "blessed"
when = "matches(input.command, 'blessed')"
then = "allow"

[hook]
on_allow = "allow"
"""

# It needs a model for every call.
BY_MODEL = """
otherwise = "allow"

[questions.risky]
type = "noul"
instructions = "Is this call risky?"

[[rules]]
name = "always"
when = "risky >= 0"
then = "deny"
"""

BY_PATH = """
otherwise = "allow"

[[rules]]
name = "no-forbidden-file"
when = "matches(input.file_path, 'forbidden')"
then = "deny"
"""
