"""Classification trees and random forests."""
