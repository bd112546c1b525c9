from backtrack.cli import main

raise SystemExit(main())
