"""Writing and revising under the rules of a form."""
