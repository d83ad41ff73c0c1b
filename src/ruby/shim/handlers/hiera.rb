# frozen_string_literal: true

require_relative '../hiera/hiera'

# The value in an array; nil where the backend has none; false where there is no such backend.
Bunraku::Bridge.handle('hiera.lookup') do |scope_number, key, request, context|
  Bunraku::Session.enter(scope_number) do |scope|
    Hiera.ask(key, request, Hiera::Scope.new(scope, context, request['calling_class']))
  end
end
