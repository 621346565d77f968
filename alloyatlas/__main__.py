from alloyatlas.cli import main

main()
