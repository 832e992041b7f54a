//! Finds the parts of the rules that a dataset does not test.
