# frozen_string_literal: true

# Loads a file of handlers from outside the shim.
Bunraku::Bridge.handle('code.load') { |file| load file }
