"""Crystal structures: from POSCAR, CIF and extended XYZ files, with their labels, to computed records."""
