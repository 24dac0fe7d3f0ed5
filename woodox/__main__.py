from woodox.serve.cli import main

main()
