"""A generated test of the promise: whatever planned before plans the same after plain `tfmod fix`.

`shapes` and `uses` are the building blocks, `features` composes them, and `layouts` spreads the result over files and
inputs. `trial` fixes one such case and lets `engine` compare; `cli` runs many and reports.
"""
