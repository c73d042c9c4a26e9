"""The talk kit: conversations between players and residents.

`understanding` finds what was asked, `situation` and `subjects` what the resident may say of it,
and `phrases` the words. `prompting` and `scores` serve a language model, whose client is in
`overworld`. It imports the engine, `datafiles`, `sky` and `minds`.
"""
