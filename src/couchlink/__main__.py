from couchlink.cli import main

main()
