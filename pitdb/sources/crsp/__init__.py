"""CRSP daily stock exports, for those with a licence. Built from the documented layouts, with no sample."""
