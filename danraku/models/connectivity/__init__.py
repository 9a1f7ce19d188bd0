"""Nishimura, Oota, Watanabe, Murata and Okada, "Estimation of Connectivity between Paragraphs in Mails".

Sections, figures, tables and the names s1 to s17 in this package are that paper's. docs/paragraph-paper.md says where
we differ from it.
"""
