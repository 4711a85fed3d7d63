from panelist.cli.main import main

main()
