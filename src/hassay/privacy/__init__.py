"""What is private, and how it is masked. The engine imports this, so it needs no library.

`classifier` judges names, `credentials` judges the shape of text, and `documents` finds what a
configuration holds. `masking` keeps all that has been found, and is applied where text leaves.
"""
