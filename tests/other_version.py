"""A worker that takes itself for another version of termsieve."""

from termsieve.versions import versions
from termsieve_worker.__main__ import main

if __name__ == "__main__":
    versions()["termsieve"] = "99"
    main()
