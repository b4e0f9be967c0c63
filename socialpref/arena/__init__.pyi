from .released import Comparison as Comparison, compare as compare
from .standings import Tournament as Tournament
from .tournament import play as play
