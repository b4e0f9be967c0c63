"""Tables as people and labs save them, and the decisions that a choice table holds."""
