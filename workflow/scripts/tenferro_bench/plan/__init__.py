"""Answers the rules' questions: which jobs a report needs, and whose results still hold."""
