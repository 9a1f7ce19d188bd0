from danraku.cli.main import main

main()
