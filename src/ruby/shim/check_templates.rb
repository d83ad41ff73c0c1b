# frozen_string_literal: true

# Parses ERB templates without running them. It reads a JSON list of their texts, and prints each fault as
# [index, line, message].
require 'erb'
require 'json'

faults = JSON.parse($stdin.read).each_with_index.filter_map do |text, index|
  # As when it is rendered, the code is the body of a block, and ERB puts a line of its own before the first.
  code = "proc do\n#{ERB.new(text, trim_mode: '-').src.dup.force_encoding('UTF-8')}\nend"
  RubyVM::InstructionSequence.compile(code, 'template', 'template', -1)
  nil
rescue SyntaxError, ArgumentError, EncodingError => e
  message = e.message.scrub
  line, said = message.match(/^template:(-?\d+): (.*)/)&.captures
  # From Ruby 3.4 the first line only announces the faults, which are marked under the quoted code.
  said = message[/^\s*\|\s*\^~* (.+)/, 1] || said || message.lines.first.chomp
  [index, line.to_i, said]
end
$stdout.write(JSON.generate(faults))
