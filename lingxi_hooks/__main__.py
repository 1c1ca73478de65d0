from lingxi_hooks.cli.main import main

main()
