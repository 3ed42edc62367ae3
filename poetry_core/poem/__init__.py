"""The one poem record, and the two scripts. Every other package builds on these."""
