"""Selection by trees and forests."""
