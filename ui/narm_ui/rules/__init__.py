"""The Findings page: the sentences, the table, the inspector and the overview plots."""
