"""What knnlab writes for other programs: above all, a notebook as a page or as slides.

`markup` turns text into HTML, `cells` decides what each cell shows, and `document` writes the
page or the slides. `report` finds the notebook that is running, for `lab.export`. `solutions`
keeps answers out of what students get, `spreadsheet` keeps text as text, and `files` writes
without loss.
"""
