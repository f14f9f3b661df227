from tok.ui.shell.frame import main

if __name__ == "__main__":
    main()
