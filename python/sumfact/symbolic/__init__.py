"""QFunctions written in Python, which are traced on SymPy symbols and printed as C."""
