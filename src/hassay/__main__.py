from hassay.cli import main

main()
