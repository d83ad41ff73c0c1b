# frozen_string_literal: true

Bunraku::Bridge.handle('echo') { |value| value }
Bunraku::Bridge.handle('eval') do |code, value = nil|
  binding.tap { |here| here.local_variable_set(:value, value) }.eval(code, '/module/lib/probe.rb', 1)
end
