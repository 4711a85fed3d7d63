"""Growing trees and sending rows down them."""
