"""The marking screen: a page on this computer for marking written answers beside their evidence."""
