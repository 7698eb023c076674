#!/usr/bin/env python3
from headwater.cli import main

if __name__ == "__main__":
    main()
