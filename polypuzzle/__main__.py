from polypuzzle.cli import main

main()
